processDefId: understand-subflow
name: Understand a wish
description: Turns a message into requirements, and asks what it leaves open.
classification: all
roundType: first
workMode: architect
variables:
  properties:
    requirements: {type: string, format: textarea, title: Requirements, default: ""}
    answer: {type: string, format: textarea, title: Your answer}
activities:
  - *start
  - <<: *agent
    activityId: extract
    name: List the requirements
    config:
      prompt: >-
        List in plain sentences who asks, what they fill in, who decides and by which rules.
        Add a `question` only if something essential cannot be assumed.
      inputs: {message: message}
      outputSchema:
        type: object
        required: [requirements]
        properties: {requirements: {type: string, minLength: 1}, question: {type: [string, "null"]}}
      outputs: {requirements: output.result.requirements, reply: "default(output.result.question, '')"}
  - <<: *question
    activityId: clarify
    name: Answer a question
    config: {assignee: {requester: true}, form: {edit: [answer], hide: *internal}}
  - <<: *script
    activityId: note
    name: Write them down
    config:
      assign:
        requirements: "requirements if reply == '' else join([requirements, reply, default(answer, 'This is left open.')], '\\n')"
        reply: requirements
  - {<<: *script, activityId: explain, name: Say what went wrong, config: {assign: {reply: steps.extract.error, faults: "[reply]"}}}
  - {activityId: end, activityType: END, config: {outputs: {reply: reply, faults: faults}}}
transitions:
  - {sourceId: start, targetId: extract}
  - {sourceId: extract, targetId: clarify, condition: reply != ''}
  - {sourceId: extract, targetId: note, default: true}
  - {sourceId: extract, targetId: explain, trigger: error}
  - {sourceId: clarify, targetId: note}
  - {sourceId: note, targetId: end}
  - {sourceId: explain, targetId: end}
