processDefId: component-generate-subflow
name: Design a form
description: Writes the form for a description, or for the steps of a process.
classification: architect
roundType: first
workMode: architect
activities:
  - *start
  - <<: *agent
    activityId: fields
    name: Choose the fields
    config:
      prompt: >-
        Answer with a `name` for the process and its `form`, the JSON Schema of its variables.
        If the document has steps, declare every field that they read or fill in.
      inputs: {message: message, document: document}
      outputSchema:
        type: object
        required: [name, form]
        properties:
          name: {type: string, minLength: 1, maxLength: 200}
          form:
            type: object
            required: [properties]
            properties: {properties: {type: object, minProperties: 1}, required: {type: array, items: {type: string}}}
  - <<: *skill
    activityId: attach
    name: Put them on the form
    skillId: studio.with_form
    config: {inputs: {document: document, form: steps.fields.result.form, name: steps.fields.result.name}}
  - {<<: *script, activityId: explain, name: Say what went wrong, config: {assign: {reply: steps.fields.error, faults: "[reply]"}}}
  - *endOfPart
transitions:
  - {sourceId: start, targetId: fields}
  - {sourceId: fields, targetId: attach}
  - {sourceId: fields, targetId: explain, trigger: error}
  - {sourceId: attach, targetId: end}
  - {sourceId: explain, targetId: end}
