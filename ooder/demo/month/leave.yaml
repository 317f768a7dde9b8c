remarks:
  - Enjoy it!
  - No clash with anything planned.
  - Please hand over before you go.
requests:
  - by: yuki
    hoursAgo: 2.4
    asks: {kind: Annual leave, days: 5, note: Visiting my family in Sapporo.}
  - by: ann
    hoursAgo: 6.7
    asks: {kind: Annual leave, days: 3}
  - by: jamal
    asks: {kind: Annual leave, days: 10}
    deeds:
      - by: sofia
        does:
          operation: SEND
          decision: reject
          comment: That is the fortnight of the fair. Any other would do.
  - by: mateo
    asks: {kind: Annual leave, days: 4}
    deeds:
      - {by: bob, does: {operation: RETURN, comment: "Who takes the catalogue meanwhile?"}}
      - by: mateo
        does: {operation: SEND, variables: {cover: priya}, comment: Priya has agreed to.}
  - {by: omar, asks: {kind: Parental leave, days: 40, note: The baby is due the week before.}}
  - {by: chloe, asks: {kind: Study leave, days: 3, note: Exams in data protection.}}
  - {by: felix, asks: {kind: Unpaid leave, days: 10, note: A long walk in the Pyrenees.}}
  - {by: lena, asks: {kind: Annual leave, days: 15, note: Our honeymoon.}}
  - {by: tomas, asks: {kind: Annual leave, days: 1, note: Moving house.}}
  - {by: priya, asks: {kind: Annual leave, days: 5}}
  - {by: wei, asks: {kind: Annual leave, days: 10}}
  - {by: wei, asks: {kind: Annual leave, days: 1}}
  - {by: noor, asks: {kind: Annual leave, days: 2}}
  - {by: noor, asks: {kind: Annual leave, days: 5}}
  - {by: dan, asks: {kind: Annual leave, days: 5}}
  - {by: mei, asks: {kind: Annual leave, days: 3}}
  - {by: bob, asks: {kind: Annual leave, days: 4}}
  - {by: sofia, asks: {kind: Annual leave, days: 5}}
  - {by: isaac, asks: {kind: Annual leave, days: 2}}
  - {by: carol, asks: {kind: Annual leave, days: 5}}
  - {by: kwame, asks: {kind: Annual leave, days: 2}}
  - {by: lena, asks: {kind: Annual leave, days: 1}}
  - {by: jamal, asks: {kind: Annual leave, days: 3}}
  - {by: victor, asks: {kind: Annual leave, days: 5}}
  - {by: omar, asks: {kind: Annual leave, days: 2}}
  - {by: grace, asks: {kind: Annual leave, days: 4}}
