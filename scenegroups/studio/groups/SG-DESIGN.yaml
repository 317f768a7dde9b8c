sceneGroupId: SG-DESIGN
name: Design
description: An agent plans the form and the steps. Add an MCP server to its tools to use your own.
humanPolicy: AUTO_HANDLE
activities:
  - *start
  - activityId: design
    name: Plan the form and the steps
    activityType: LLM_AGENT
    config:
      prompt: Describe in plain words, not JSON, the fields, the steps, who does each, and the routes.
      inputs: {requirements: requirements, company: company}
      tools: [{skill: studio.template, name: read_template}]
      outputs: {plan: output.result}
  - activityId: end
    activityType: END
    config: {taskSummary: "{{ plan }}", outputs: &made {plan: plan}, phaseDeliverables: *made}
transitions:
  - {sourceId: start, targetId: design}
  - {sourceId: design, targetId: end}
