# Read before each flow and group. `settings` are theirs unless they set their own.
shared:
  settings:
    guardConfig: {maxGlobalBackward: 100}
    variables:
      properties:
        message: {type: string, format: textarea, title: What you want, maxLength: 100000, default: ""}
        file: {type: [string, "null"], format: attachment, title: File}
        draft: {type: string, title: Draft, default: ""}
        mode: {type: string, default: ""}
        reply: {type: string, format: textarea, title: The studio says, default: ""}
        notes: {type: string, default: ""}
        faults: {type: array, items: {type: string}, default: []}
        keep: {type: boolean, title: Keep this}
        document: {type: object, default: {}}
        base: {type: string, default: ""}  # The draft's fingerprint when it was opened.
        company: {type: object, default: {}}
        spareModel: {type: boolean}
        mendable: {type: boolean}
        changed: {type: boolean}
        repairs: {type: integer}
    llm:
      system: |
        You design business processes for Ooder. Use the user's language for names and titles.
        A definition is JSON: {name, description, variables, activities, transitions}.

        `variables` is the form, a JSON Schema: {type: "object", required, properties}. Give each
        field a `title`. Strings may have the `format` date, date-time, email, textarea, person or
        attachment, or an `enum`. Money is {type: "number", "x-currency": "USD"}. Line items are an
        array of objects. A field that a later step fills in is `readOnly`.

        An activity is {activityId, activityType, name, config}. There is one START and an END.
        - HUMAN has the `humanMode` APPROVAL, FORM or CONFIRM. `config.assignee` is {manager: 1},
          {role: NAME} or {requester: true}. `config.form.edit` lists the fields that it fills in.
          `config.signing: "all"` needs everyone. A rejection ends the request by itself.
        - TASK with no `taskMode` only routes. With `taskMode: "SCRIPT"` it has
          `config.assign: {field: expression}`.
        - CALL_ACTIVITY runs one of the company's processes: `config.processDefId` and `inputs`.

        A transition is {sourceId, targetId}, with a `condition` such as `amount > 1000`, or
        `default: true`. A choice needs a default. Read an optional field as `default(field, 0)`.
        Parallel branches leave a `splitMode: "AND_SPLIT"` and meet at a `joinMode: "AND_JOIN"`.
        The branches of a choice never meet at an AND_JOIN. A transition that closes a loop has
        `transitionType: "BACKWARD"`. Use the company's roles where one fits.
  anchors:
    - &start {activityId: start, activityType: START}
    - &end
      activityId: end
      activityType: END
      config: {outputs: {reply: "trim(reply + '\\n' + notes)", draft: draft, faults: faults}}
    - &endOfPart
      activityId: end
      activityType: END
      config: {outputs: {reply: reply, draft: draft, faults: faults, document: document}}
    - &skill {activityType: TASK, taskMode: SKILLS, splitMode: XOR_SPLIT}  # A refusal takes no second route.
    - &script {activityType: TASK, taskMode: SCRIPT}
    - &group {activityType: TASK, taskMode: SCENE_GROUP}
    - &agent {activityType: LLM_AGENT, llmMode: HARNESS}
    - &question {activityType: HUMAN, humanMode: FORM}
    - &internal [document, base, company, spareModel, mendable, changed, repairs, mode]
    - &failed {condition: len(faults) > 0}
    - &definition {type: object, required: [activities, transitions]}

    - &begin {<<: *skill, activityId: open, name: Get ready, skillId: studio.open}
    - &open
      <<: *begin
      name: Open the draft
      config: &opening {inputs: {document: document, draft: draft, file: "default(file, null)"}}
    - &compare
      <<: *skill
      activityId: compare
      name: See what would change
      skillId: studio.compare
      config: {inputs: {document: document, draft: draft}}
    - &save
      <<: *skill
      activityId: save
      name: Save the draft
      skillId: studio.save
      config: {inputs: {document: document, draft: draft, base: base}}
    - &approval
      <<: *skill
      activityId: approval
      name: Add the manager's approval
      skillId: studio.with_approval
      config: {inputs: {document: document}}

    - &write
      {activityId: write, name: Write the process, activityType: SUBPROCESS, config: {processDefId: llm-fallback-subflow}}
    - &form
      {activityId: form, name: Design the form, activityType: SUBPROCESS, config: {processDefId: component-generate-subflow}}
    - &quality
      {activityId: quality, name: Check and repair, activityType: SUBPROCESS, config: {processDefId: quality-validation-subflow}}
    - &integrate
      {activityId: integrate, name: Save, activityType: SUBPROCESS, config: {processDefId: integrate-subflow}}

    - &understandGroup
      <<: *group
      activityId: understand
      name: Understand
      sceneGroupId: SG-UNDERSTAND
      config: {sceneGroupContextInjection: {message: message}}
    - &designGroup
      <<: *group
      activityId: design
      name: Design
      sceneGroupId: SG-DESIGN
      config: {sceneGroupContextInjection: {requirements: requirements, company: company}}
    - &generateGroup
      <<: *group
      activityId: generate
      name: Generate
      sceneGroupId: SG-GENERATE
      config: {sceneGroupContextInjection: {requirements: requirements, plan: plan, company: company}}
    - &qualityGroup
      <<: *group
      activityId: quality
      name: Check
      sceneGroupId: SG-QUALITY
      config: {sceneGroupContextInjection: {requirements: requirements, document: document}}
    - &stopped
      <<: *script
      activityId: stopped
      name: Say why it stopped
      config:
        assign:
          reply: >-
            default(steps.understand.error, default(steps.design.error, default(steps.generate.error,
            default(steps.quality.error, default(steps.integrate.error, 'Nothing was saved.')))))
          notes: "''"
          faults: "[reply]"

