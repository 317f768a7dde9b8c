remarks:
  - No concerns.
  - The usual terms.
  - Read and agreed.
requests:
  - by: sofia
    hoursAgo: 11.2
    asks:
      subject: Design retainer
      counterparty: Aldermoor Hotels
      value: 144000
      months: 12
      note: They ask for 60 days to pay.
    deeds:
      - by: isaac
        does: {operation: SEND, decision: approve, comment: The liability cap is the usual one.}
  - by: noor
    asks: {subject: Website rebuild, counterparty: Pinecrest Schools, value: 86500, months: 6}
    deeds:
      - {by: dan, does: {operation: SEND, decision: approve}}
      - by: chloe
        does: {operation: RETURN, comment: Clause 9 gives them our tools. Keep those ours.}
      - by: noor
        does:
          operation: SEND
          variables: {note: Clause 9 is struck out.}
          comment: They have agreed.
  - by: jamal
    asks: {subject: Reseller agreement, counterparty: Quillon Media, value: 30000, months: 36}
    deeds:
      - by: isaac
        does:
          operation: SEND
          decision: reject
          comment: Three years of exclusivity is too much for this sum.
  - by: carol
    asks: {subject: Office lease, counterparty: Millrace Properties, value: 396000, months: 36}
    deeds:
      - by: mei
        does:
          operation: DELEGATE_H2H
          to: dan
          mode: consult
          comment: "Dan, does this match the forecast?"
      - {by: dan, does: {operation: SEND, decision: approve, comment: "It does, with 3% to spare."}}
  - {by: ingrid, asks: {subject: Hosting, counterparty: Stratus Yard, value: 52800, months: 24}}
  - {by: hana, asks: {subject: Recruiting, counterparty: Finch Talent, value: 18000, months: 12}}
  - {by: felix, asks: {subject: Brand refresh, counterparty: Maison Verel, value: 64000, months: 4}}
  - {by: bob, asks: {subject: Illustration, counterparty: Studio Okapi, value: 12500, months: 3}}
  - by: tomas
    asks: {subject: Office cleaning, counterparty: Brightwork Services, value: 21600, months: 12}
