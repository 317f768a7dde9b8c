# An expense is [kind, description, amount].
remarks:
  - Within the policy.
  - All in order.
  - Thanks for sending it so soon.
requests:
  - by: ann
    hoursAgo: 1.5
    asks:
      purpose: Customer interviews in Denver
      expenses: [[Travel, Flights, 386.20], [Lodging, One night, 174], [Meals, Dinner, 38.60]]
  - by: noor
    hoursAgo: 7.6
    asks: {purpose: Pitch in Chicago, expenses: [[Travel, Flights, 412.80], [Travel, Taxis, 86.50]]}
    deeds:
      - {by: sofia, does: {operation: SEND, decision: approve}}
  - by: felix
    asks: {purpose: Dinner with Aldermoor Hotels, expenses: [[Meals, Dinner for five, 684]]}
    deeds:
      - {by: sofia, does: {operation: SEND, decision: approve}}
      - {by: mei, does: {operation: RETURN, target: start, comment: Please say who was at the dinner.}}
      - by: felix
        does:
          operation: SEND
          variables: {note: Sofia and I with three of their buyers.}
          comment: Added.
  - by: jamal
    asks: {purpose: Parking fine, expenses: [[Other, Fine outside the customer's office, 65]]}
    deeds:
      - by: sofia
        does: {operation: SEND, decision: reject, comment: "Sorry, we cannot pay fines."}
  - by: lena
    asks:
      purpose: Database conference
      expenses: [[Training, Ticket, 795], [Lodging, Two nights, 338]]
    deeds:
      - {by: lena, does: {operation: NUDGE}}
  - by: priya
    asks: {purpose: Gift cards for interviewees, expenses: [[Other, Eight gift cards, 200]]}
    deeds:
      - {by: bob, does: {operation: SEND, decision: approve}}
      - by: dan
        does: {operation: DELEGATE_H2H, to: mei, comment: "Mei, you know the tax rule for these."}
  - {by: ann, asks: {purpose: Books on typography, expenses: [[Training, Three books, 112.40]]}}
  - by: mateo
    asks:
      purpose: "Press check at the printer's"
      expenses: [[Travel, Train, 64], [Meals, Lunch, 17.80]]
  - by: yuki
    asks: {purpose: Props for the photo shoot, expenses: [[Other, Fabric and flowers, 93.15]]}
  - {by: bob, asks: {purpose: Team lunch, expenses: [[Meals, Lunch for five, 142.50]]}}
  - {by: omar, asks: {purpose: Cloud certification, expenses: [[Training, Exam fee, 300]]}}
  - by: wei
    asks:
      purpose: Night at the data centre
      expenses: [[Travel, Taxis, 58.40], [Meals, Dinner, 22]]
  - by: jamal
    asks:
      purpose: Customer visit in Boston
      expenses: [[Travel, Train, 218], [Lodging, One night, 209]]
  - by: jamal
    asks: {purpose: Lunch with Pinecrest Schools, expenses: [[Meals, Lunch for three, 96.30]]}
  - by: noor
    asks: {purpose: Retail trade show, expenses: [[Training, Day pass, 250], [Travel, Parking, 32]]}
  - by: felix
    asks:
      purpose: Customer visit in Montreal
      expenses: [[Travel, Flights, 468.90], [Lodging, Two nights, 372]]
  - by: sofia
    asks:
      purpose: Partner meeting in Austin
      expenses: [[Travel, Flights, 524.10], [Meals, Dinner for two, 118]]
  - {by: sofia, asks: {purpose: Phone roaming, expenses: [[Other, Roaming pass, 45]]}}
  - by: hana
    asks: {purpose: Careers fair, expenses: [[Travel, Mileage, 48.20], [Other, Flyers, 61]]}
  - {by: tomas, asks: {purpose: Spare office keys, expenses: [[Other, Six keys, 54]]}}
  - {by: chloe, asks: {purpose: Bar association dues, expenses: [[Other, Yearly dues, 410]]}}
  - {by: isaac, asks: {purpose: "Notary's fee", expenses: [[Other, Two certified copies, 80]]}}
  - by: victor
    asks:
      purpose: Visit to the new warehouse
      expenses: [[Travel, Car hire, 129.60], [Travel, Fuel, 41.25]]
  - {by: priya, asks: {purpose: Accessibility course, expenses: [[Training, Online course, 249]]}}
