processDefId: business-integrate-subflow
name: Wire roles and notices
description: Adds due dates, reminders and a closing notice, creates the missing roles, and saves the draft.
classification: business
roundType: first
workMode: business
activities:
  - *start
  - *open
  - {<<: *skill, activityId: wire, name: Add reminders and notices, skillId: studio.wire, config: {inputs: {document: document}}}
  - {<<: *skill, activityId: roles, name: Create the missing roles, skillId: studio.add_roles, config: {inputs: {document: document}}}
  - *integrate
  - *end
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: wire, default: true}
  - {sourceId: wire, targetId: end, <<: *failed}
  - {sourceId: wire, targetId: roles, default: true}
  - {sourceId: roles, targetId: integrate}
  - {sourceId: integrate, targetId: end}
