# An item is [what, quantity, unit price].
remarks:
  - Fine by me.
  - This is in the quarter's budget.
  - Approved, thanks.
  - Go ahead.
  - The price looks fair.
requests:
  - by: mateo
    hoursAgo: 21
    asks:
      purpose: Colour-accurate monitor
      category: Equipment
      supplier: Harlow Computing
      items: [[27-inch reference monitor, 1, 1099.50], [Calibration probe, 1, 150]]
      reason: "Mine has failed, and the catalogue goes to print soon."
    deeds:
      - {by: bob, does: {operation: COMMENT, comment: "Is the old one still under warranty?"}}
      - {by: mateo, does: {operation: COMMENT, comment: "No, it ran out in the spring."}}
  - by: priya
    hoursAgo: 0.6
    asks:
      purpose: Workshop supplies
      category: Office
      supplier: Kestrel Office Supply
      items: [[Sticky notes, 12, 3.20], [Markers, 24, 2]]
  - by: priya
    hoursAgo: 9.4
    asks:
      purpose: Usability study with 12 customers
      category: Services
      supplier: Fieldnote Research
      items: [[Recruiting, 12, 150], [Lab day, 2, 1500]]
      reason: We want to test the new checkout before it ships.
    deeds:
      - by: bob
        does: {operation: SEND, decision: approve, comment: It is in the research budget.}
  - by: ann
    hoursAgo: 5.2
    asks:
      purpose: Laptop for the new designer
      category: Equipment
      supplier: Harlow Computing
      items: [[14-inch laptop, 1, 2149], [Dock, 1, 229]]
      reason: She starts next month.
    deeds:
      - {by: bob, does: {operation: SEND, decision: approve}}
  - by: ann
    hoursAgo: 12.3
    asks:
      purpose: Type family for the rebrand
      category: Software
      supplier: Oriel Type Foundry
      items: [[Desktop licence, 5, 140]]
    deeds:
      - by: bob
        does: {operation: RETURN, comment: Please add the web licence. The site needs it too.}
  - by: jamal
    hoursAgo: 4.1
    asks:
      purpose: Banners for the spring fair
      category: Services
      supplier: Northgate Print
      items: [[Roll-up banner, 4, 119]]
    deeds:
      - {by: sofia, outage: true, does: {operation: SEND, decision: approve}}
  - by: tomas
    hoursAgo: 3.3
    asks:
      purpose: Label printer
      category: Equipment
      supplier: Kestrel Office Supply
      items: [[Label printer, 1, 189], [Label roll, 6, 14.50]]
  - by: ann
    asks:
      purpose: Drawing tablet
      category: Equipment
      supplier: Harlow Computing
      items: [[Pen tablet, 1, 429]]
  - by: ann
    asks:
      purpose: Stock photo subscription
      category: Software
      supplier: Lumen Images
      items: [[Monthly plan, 12, 49]]
    deeds:
      - by: bob
        does:
          operation: SEND
          decision: reject
          comment: Sales has a spare seat. Ask Sofia for it.
  - by: yuki
    asks:
      purpose: Camera for product shots
      category: Equipment
      supplier: Aperture House
      items: [[Camera body, 1, 2399], [Macro lens, 1, 949]]
    deeds:
      - {by: bob, does: {operation: SEND, decision: approve}}
      - by: dan
        does:
          operation: SEND
          decision: reject
          comment: "For four shoots a year, renting costs a third of this."
  - by: omar
    asks:
      purpose: Build server
      category: Equipment
      supplier: Harlow Computing
      items: [[Rack server, 1, 5890], [4 TB drive, 4, 310]]
      reason: Builds now queue for 20 minutes.
    deeds:
      - by: ingrid
        does: {operation: ADD_SIGNER, to: carol, comment: "Carol, is there room in the rack?"}
      - {by: carol, does: {operation: SEND, decision: approve, comment: There is.}}
  - by: noor
    asks:
      purpose: Headsets for the sales team
      category: Equipment
      supplier: Harlow Computing
      items: [[Wireless headset, 6, 189]]
    deeds:
      - {by: sofia, does: {operation: RETURN, comment: There are only four of us.}}
      - by: noor
        does:
          operation: SEND
          variables: {items: [{what: Wireless headset, quantity: 4, price: 189}]}
          comment: Corrected.
  - by: mateo
    asks:
      purpose: Prototyping licences
      category: Software
      supplier: Tern Software
      items: [[Editor seat, 5, 180]]
    deeds:
      - by: bob
        does:
          operation: DELEGATE_H2H
          to: carol
          comment: Carol looks after our software licences.
  - by: felix
    asks:
      purpose: Gifts for customers
      category: Office
      supplier: Bramble & Co
      items: [[Gift box, 30, 42]]
    deeds:
      - {by: felix, does: {operation: TERMINATE, comment: Noor has ordered these already.}}
  - by: lena
    asks:
      purpose: Test phones
      category: Equipment
      supplier: Harlow Computing
      items: [[Small phone, 2, 429], [Large phone, 1, 899]]
  - by: wei
    asks:
      purpose: Error tracking for a year
      category: Software
      supplier: Tern Software
      items: [[Team plan, 12, 89]]
  - by: wei
    asks:
      purpose: Keyboard and wrist rest
      category: Equipment
      supplier: Kestrel Office Supply
      items: [[Split keyboard, 1, 219], [Wrist rest, 1, 24.90]]
  - by: omar
    asks:
      purpose: Penetration test
      category: Services
      supplier: Redoubt Security
      items: [[Consultant day, 5, 1350]]
      reason: Two customers ask for a yearly report.
  - by: tomas
    asks:
      purpose: Chairs for the meeting room
      category: Office
      supplier: Kestrel Office Supply
      items: [[Chair, 8, 265]]
  - by: tomas
    asks:
      purpose: Coffee and tea
      category: Office
      supplier: Bramble & Co
      items: [[Beans by the kilo, 10, 21.50], [Tea, 8, 6.40]]
  - by: tomas
    asks:
      purpose: Network switch
      category: Equipment
      supplier: Harlow Computing
      items: [[48-port switch, 1, 870], [Patch cable, 40, 2.95]]
  - by: hana
    asks:
      purpose: First-aid course
      category: Services
      supplier: Safehands Training
      items: [[Place, 6, 135]]
  - by: hana
    asks:
      purpose: Welcome kits
      category: Office
      supplier: Northgate Print
      items: [[Notebook, 20, 8.50], [Bottle, 20, 14]]
  - by: jamal
    asks:
      purpose: Brochure reprint
      category: Services
      supplier: Northgate Print
      items: [[Box of 250, 4, 162]]
  - by: chloe
    asks:
      purpose: Case-law database
      category: Software
      supplier: Statute Online
      items: [[Seat for a year, 2, 1140]]
  - by: mei
    asks:
      purpose: Document scanner
      category: Equipment
      supplier: Kestrel Office Supply
      items: [[Duplex scanner, 1, 399]]
  - by: yuki
    asks:
      purpose: Paper samples and proofs
      category: Services
      supplier: Northgate Print
      items: [[Proof, 10, 18], [Sample book, 2, 35]]
  - by: bob
    asks:
      purpose: Whiteboards for the studio
      category: Office
      supplier: Kestrel Office Supply
      items: [[Mobile whiteboard, 3, 349]]
  - by: felix
    asks:
      purpose: Translation of the price list
      category: Services
      supplier: Verba Translations
      items: [[Page, 14, 48]]
  - by: carol
    asks:
      purpose: Password manager
      category: Software
      supplier: Tern Software
      items: [[Seat for a year, 25, 72]]
