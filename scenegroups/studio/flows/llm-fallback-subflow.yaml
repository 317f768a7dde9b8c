processDefId: llm-fallback-subflow
name: Write a process, by any means
description: Asks the default model, then the connection named fallback, then the person.
classification: all
roundType: multi
workMode: architect
variables:
  properties:
    written: {type: string, format: attachment, title: A definition of your own, description: Leave it empty to stop.}
activities:
  - *start
  - *open
  - &ask
    <<: *agent
    activityId: ask
    name: Ask the model
    config: &writing
      prompt: >-
        Answer with the whole definition that the message asks for. If there is a document already,
        change only what the message asks to change.
      inputs: {message: message, document: document, company: company}
      outputSchema: *definition
      outputs: {document: output.result, reply: "'The model has written the process.'"}
      maxRetry: 1
  - {<<: *ask, activityId: askAnother, name: Ask another model, config: {<<: *writing, model: fallback}}
  - <<: *script
    activityId: explain
    name: Say what went wrong
    config: {assign: {reply: "'No model could write it. ' + steps.ask.error", faults: "[reply]", written: null}}
  - <<: *question
    activityId: byHand
    name: Attach a definition, or stop
    config: {assignee: {requester: true}, form: {edit: [written], hide: *internal}}
  - {<<: *skill, activityId: read, name: Read it, skillId: studio.read, config: {inputs: {file: written}}}
  - *endOfPart
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: ask, default: true}
  - {sourceId: ask, targetId: end}
  - {sourceId: ask, targetId: askAnother, trigger: error, condition: spareModel}
  - {sourceId: ask, targetId: explain, trigger: error, default: true}
  - {sourceId: askAnother, targetId: end}
  - {sourceId: askAnother, targetId: explain, trigger: error}
  - {sourceId: explain, targetId: byHand}
  - {sourceId: byHand, targetId: read, condition: "default(written, '') != ''"}
  - {sourceId: byHand, targetId: end, default: true}
  - {sourceId: read, targetId: end}
