# Each decision is [who, approve or reject, comment].
requests:
  - by: ann
    variables: {item: Drawing tablet, amount: 429, category: Equipment}
    decisions: [[bob, approve, ""]]
  - by: ann
    variables: {item: Stock photo subscription, amount: 588, category: Software}
    decisions: [[bob, reject, "Marketing has a spare seat. Ask them first."]]
  - by: priya
    variables:
      item: Usability study with 12 customers
      amount: 4800
      category: Services
      reason: We want to test the new checkout before it ships.
    decisions: [[bob, approve, "It is in this quarter's research budget."]]
  - by: mateo
    variables:
      item: Colour-accurate monitor
      amount: 1249.50
      category: Equipment
      urgent: true
      reason: Mine has failed, and the catalogue goes to print next week.
    decisions: []
  - by: priya
    variables: {item: Workshop supplies, amount: 86.40, category: Office}
    decisions: []
