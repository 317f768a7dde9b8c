processDefId: patent-review-scene
name: Patent review
description: Searches for prior art on an invention, drafts a cited opinion, and has the reviewers sign it.
classification: business
roundType: first
workMode: business
llm: {system: You are a patent examiner. Answer in the language of the invention.}
variables:
  properties:
    message: {type: string, format: textarea, title: The invention, maxLength: 100000, default: ""}
    opinion: {type: string, format: textarea, title: Opinion, readOnly: true}
    passages:
      type: array
      title: Prior art
      readOnly: true
      items: {type: object, properties: {source: {type: string, title: Source}, text: {type: string, title: Passage}}}
activities:
  - *start
  - {<<: *skill, activityId: search, name: Search for prior art, skillId: studio.prior_art, config: {inputs: {claim: message}}}
  - <<: *agent
    activityId: opine
    name: Draft the opinion
    config:
      prompt: Say whether the invention is new, by these passages alone. List the `sources` that you rely on.
      inputs: {invention: message, passages: passages}
      outputSchema:
        type: object
        required: [opinion, sources]
        properties: {opinion: {type: string, minLength: 1}, sources: {type: array, minItems: 1, items: {type: string}}}
      checks:
        Cite only the sources of the passages, as they are written.: >-
          all(cited in [passage.source for passage in passages] for cited in output.result.sources)
      outputs:
        opinion: "output.result.opinion + '\\nSources: ' + join(output.result.sources, '; ')"
        reply: "''"  # Or a requester could put words in the studio's mouth for the signers.
        notes: "''"
  - activityId: sign
    name: Sign the opinion
    activityType: HUMAN
    humanMode: APPROVAL
    config: {assignee: {role: patent-reviewer}, signing: all, form: {hide: *internal}}
  - {activityId: signed, activityType: END, config: {outputs: {reply: "'The reviewers signed this opinion.\\n' + opinion", faults: []}}}
  - activityId: refused
    activityType: END
    config: {outcome: rejected, outputs: {reply: "'A reviewer did not sign this opinion.\\n' + opinion", faults: "['It was not signed.']"}}
  - {<<: *script, activityId: explain, name: Say what went wrong, config: {assign: {reply: steps.opine.error, faults: "[reply]"}}}
  - *end
transitions:
  - {sourceId: start, targetId: search}
  - {sourceId: search, targetId: end, <<: *failed}
  - {sourceId: search, targetId: opine, default: true}
  - {sourceId: opine, targetId: sign}
  - {sourceId: opine, targetId: explain, trigger: error}
  - {sourceId: explain, targetId: end}
  - {sourceId: sign, targetId: signed}
  - {sourceId: sign, targetId: refused, trigger: reject}
