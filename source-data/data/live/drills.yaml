- id: slice_the_corner
  signed_off_by: [editorial, design]
  variants: [left_hand, right_hand]
  modifications: [still_targets]
  cautions: [fast_camera]
  cues: [step_wide, lead_with_the_sights]

- id: parry_the_boar
  signed_off_by: [design, editorial]
  variants: [daylight, fog]
  modifications: [half_speed]
  cautions: [screen_shake]
  cues: [watch_the_hooves, wait_for_the_snort]

- id: flare_and_flank
  signed_off_by: [editorial, design, legal]
  variants: [solo, pair]
  modifications: [dim_flare]
  cautions: [flashing_light]
  cues: [throw_high, move_on_the_pop]
