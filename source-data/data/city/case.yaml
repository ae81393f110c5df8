evidence:
  - { id: dark_lamp, era: present_day }
  - { id: wet_ledger, era: present_day }
  - { id: smugglers_chart, era: age_of_sail }

deductions:
  - { from: dark_lamp, to: wet_ledger }
  - { from: wet_ledger, to: smugglers_chart, needs_rank: sergeant }
