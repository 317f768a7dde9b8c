processDefId: intent-dispatch
name: Understand a message
description: Hands a message over to a studio flow, or fills in the form of a business process.
classification: all
roundType: first
workMode: work
llm: {system: You help a company's staff to find the right process. Answer in their language.}
activities:
  - *start
  - <<: *skill
    activityId: offer
    name: See what is open to you
    skillId: studio.choices
    config: {inputs: {message: message, mode: mode, file: "default(file, null)"}}
  - activityId: choose
    activityType: LLM_AGENT
    llmMode: PROGRESSIVE
    name: Understand the message
    config:
      prompt: >-
        Today is {{ today }}. Give as `flow` the key of the choice that the message asks for. If it
        has a form, read that, and give as `variables` the fields that the message tells, with dates
        as YYYY-MM-DD. Invent none. If no choice fits, leave `flow` empty and say in `reply` what you can do.
      inputs: {message: message, choices: choices, openDraft: draft, hasFile: "default(file, '') != ''"}
      tools: [{skill: studio.form, name: read_form}]
      maxSteps: 8
      outputSchema:
        type: object
        required: [flow]
        properties: {flow: {type: string}, variables: {type: [object, "null"]}, reply: {type: [string, "null"]}}
      checks: {Choose one of the choices.: output.result.flow == '' or output.result.flow in choices}
      outputs: {flow: output.result.flow, reply: "default(output.result.reply, 'I found no process for that.')"}
      maxRetry: 1
  - {activityId: which, name: Choose the way, activityType: TASK}
  - <<: *skill
    activityId: fill
    name: Fill in the form
    skillId: studio.prefill
    config: {inputs: {flow: flow, values: "default(steps.choose.result.variables, {})"}}
  - {<<: *script, activityId: explain, name: Say what went wrong, config: {assign: {reply: steps.choose.error, faults: "[reply]"}}}
  - {activityId: end, activityType: END, config: {outputs: {reply: reply, faults: faults, prefill: "default(prefill, null)"}}}
  - activityId: bpm-scene
    name: Build a process
    activityType: CALL_ACTIVITY
    config: &handOver
      processDefId: bpm-scene
      handOver: true
      inputs: {message: message, draft: draft, file: "default(file, null)"}
  - {activityId: rad-scene, name: "Build a form", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: rad-scene}}
  - {activityId: deep-design-scene, name: "Refine a draft", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: deep-design-scene}}
  - {activityId: page-debug-scene, name: "Find out why it is stuck", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: page-debug-scene}}
  - {activityId: dbfirst-build, name: "Build from a table", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: dbfirst-build}}
  - {activityId: viewfirst-build, name: "Build from a form", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: viewfirst-build}}
  - {activityId: designerfirst-build, name: "Build from a drawn process", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: designerfirst-build}}
  - {activityId: knowledge-init-scene, name: "Build a knowledge base", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: knowledge-init-scene}}
  - {activityId: patent-review-scene, name: "Patent review", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: patent-review-scene}}
  - {activityId: architect-pipeline, name: "Build a process, stage by stage", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: architect-pipeline}}
  - {activityId: business-pipeline, name: "Build a process, with roles and reminders", activityType: CALL_ACTIVITY, config: {<<: *handOver, processDefId: business-pipeline}}
transitions:
  - {sourceId: start, targetId: offer}
  - {sourceId: offer, targetId: end, <<: *failed}
  - {sourceId: offer, targetId: which, condition: flow != ''}
  - {sourceId: offer, targetId: choose, default: true}
  - {sourceId: choose, targetId: which}
  - {sourceId: choose, targetId: explain, trigger: error}
  - {sourceId: explain, targetId: end}
  - {sourceId: which, targetId: end, condition: flow == ''}
  - {sourceId: which, targetId: bpm-scene, condition: flow == 'bpm-scene'}
  - {sourceId: which, targetId: rad-scene, condition: flow == 'rad-scene'}
  - {sourceId: which, targetId: deep-design-scene, condition: flow == 'deep-design-scene'}
  - {sourceId: which, targetId: page-debug-scene, condition: flow == 'page-debug-scene'}
  - {sourceId: which, targetId: dbfirst-build, condition: flow == 'dbfirst-build'}
  - {sourceId: which, targetId: viewfirst-build, condition: flow == 'viewfirst-build'}
  - {sourceId: which, targetId: designerfirst-build, condition: flow == 'designerfirst-build'}
  - {sourceId: which, targetId: knowledge-init-scene, condition: flow == 'knowledge-init-scene'}
  - {sourceId: which, targetId: patent-review-scene, condition: flow == 'patent-review-scene'}
  - {sourceId: which, targetId: architect-pipeline, condition: flow == 'architect-pipeline'}
  - {sourceId: which, targetId: business-pipeline, condition: flow == 'business-pipeline'}
  - {sourceId: which, targetId: fill, default: true}
  - {sourceId: fill, targetId: end}
