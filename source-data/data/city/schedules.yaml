- id: office_day
  start: arrive
  nodes:
    - { id: arrive, at: "07:00", location: customs_house, activity: stamping manifests, next: lunch }
    - { id: lunch, at: "12:30", location: fish_market, activity: eating whelks, next: routine }
    - { id: routine, at: "13:15", location: customs_house, activity: weighing cargo, next: [social, reset] }
    - { id: social, at: "18:00", location: drowned_bell, activity: losing at cards, next: reset }
    - { id: reset, at: "22:30", location: net_lofts, activity: sleeping, next: arrive }

- id: night_watch
  start: supper
  nodes:
    - { id: supper, at: "19:00", location: drowned_bell, activity: filling a flask, next: watch }
    - { id: watch, at: "21:00", location: lighthouse, activity: tending the lamp, next: bed }
    - { id: bed, at: "30:00", location: net_lofts, activity: sleeping, next: supper }

- id: market_day
  start: stall
  nodes:
    - { id: stall, at: "04:30", location: fish_market, activity: selling the catch, next: gossip }
    - { id: gossip, at: "14:00", location: drowned_bell, activity: trading rumours, next: home }
    - { id: home, at: "20:00", location: net_lofts, activity: sleeping, next: stall }
