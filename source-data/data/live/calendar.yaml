seasons:
  - { number: 1, starts: 2027-01-05, ends: 2027-04-05 }
  - { number: 2, starts: 2027-04-05, ends: 2027-07-04 }

events:
  - { id: spring_tide, season: 1, starts: 2027-03-19T17:00:00Z, ends: 2027-03-23T09:00:00Z }
  - { id: eel_run, season: 2, starts: 2027-05-07T17:00:00Z, ends: 2027-05-17T09:00:00Z }
