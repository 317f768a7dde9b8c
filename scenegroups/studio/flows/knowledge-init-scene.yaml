processDefId: knowledge-init-scene
name: Build a knowledge base
description: Puts documents into a knowledge base that agents can search.
classification: architect
roundType: first
workMode: architect
variables:
  properties:
    knowledge: {type: string, title: Name of the knowledge base, description: "One word, such as policies."}
    files: {type: array, title: More documents, maxItems: 50, items: {type: string, format: attachment}}
activities:
  - *start
  - *begin
  - <<: *question
    activityId: choose
    name: Name it, and attach its documents
    config: {assignee: {requester: true}, form: {edit: [knowledge, files], hide: *internal}}
  - <<: *skill
    activityId: add
    name: Read the documents
    skillId: studio.add_documents
    config: {inputs: {name: "default(knowledge, '')", files: "[default(file, null)] + default(files, [])"}}
  - *end
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: add, condition: "default(knowledge, '') != ''"}
  - {sourceId: open, targetId: choose, default: true}
  - {sourceId: choose, targetId: add}
  - {sourceId: add, targetId: end}
