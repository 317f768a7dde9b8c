processDefId: viewfirst-build
name: Build from a form
description: Puts steps round the form of an existing draft, or round a form that is described.
classification: architect
roundType: first
workMode: architect
activities:
  - *start
  - *open
  - *form
  - <<: *agent
    activityId: route
    name: Design the steps
    config:
      prompt: Answer with the whole definition, with the steps that this form and the message call for.
      inputs: {message: message, document: document, company: company}
      outputSchema: *definition
      maxRetry: 1
  - <<: *skill
    activityId: restore
    name: Keep the form as it was
    skillId: studio.with_form
    config: {inputs: {document: steps.route.result, form: document.variables, name: "default(document.name, '')"}}
  - *approval
  - *quality
  - *integrate
  - {<<: *script, activityId: explain, name: Say what went wrong, config: {assign: {notes: "'No model designed its steps. ' + steps.route.error"}}}
  - *end
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: route, condition: "'variables' in document"}
  - {sourceId: open, targetId: form, default: true}
  - {sourceId: form, targetId: end, <<: *failed}
  - {sourceId: form, targetId: route, default: true}
  - {sourceId: route, targetId: restore}
  - {sourceId: route, targetId: explain, trigger: error}
  - {sourceId: explain, targetId: approval}
  - {sourceId: restore, targetId: quality}
  - {sourceId: approval, targetId: quality}
  - {sourceId: quality, targetId: integrate}
  - {sourceId: integrate, targetId: end}
