# A player's mod. It is made with the game's kit, and never sees the files above this folder:
#   datac mod kit source-data --target windows --output out/kit
#   datac mod link source-data/mods/long_nights --kit out/kit --output out/modded
datac: 1
name: long_nights
mod:
  of: saltmarch
  kit: ../../../out/kit
  tables:
    monsters: monsters.yaml
    weapons: weapons.csv
