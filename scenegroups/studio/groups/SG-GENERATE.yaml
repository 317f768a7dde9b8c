sceneGroupId: SG-GENERATE
name: Generate
description: An agent writes the definition. Add an MCP server to its tools to use your own.
humanPolicy: AUTO_HANDLE
activities:
  - *start
  - <<: *agent
    activityId: generate
    name: Write the definition
    config:
      prompt: Answer with the whole definition for this design. You may validate it first.
      inputs: {requirements: requirements, design: plan, company: company}
      tools: [{skill: studio.validate, name: validate}, {skill: studio.template, name: read_template}]
      outputSchema: *definition
      outputs: {document: output.result}
  - activityId: end
    activityType: END
    config: {taskSummary: The definition is written., outputs: &made {document: document}, phaseDeliverables: *made}
transitions:
  - {sourceId: start, targetId: generate}
  - {sourceId: generate, targetId: end}
