# Written by tapproof. Commit it; delete it to have the case learnt afresh.
format_version: 1
case: TC-2
platform: sample
key: f773e84cb6eb01eb
case_digest: 3f63961d40555ab5
passed: true
screens:
- screen: page "Notes" tab "Notes" marks 274b
  facts:
  - after launch
  - has Button "Add note", Button "⟨unlabelled⟩", Tab "Account", Tab "Chat", Tab "More", Tab "Notes", Tab "Shop"
  - uses Tab "More"
- screen: page "More" tab "More" marks 6138 7bb3 c502 dacd
  facts:
  - after tap Tab "More" on screen 1
  - has Button "Sync now", Link "Preferences", Link "Scanner", Link "Stopwatch", Tab "Account", Tab "Chat", Tab "More", Tab "Notes", Tab "Shop"
  - uses Link "Preferences"
- screen: page "Preferences" marks 025a 3d47 71ac b3d6 fe15
  facts:
  - after tap Link "Preferences" (id="preferences") on screen 2
  - has Button "Apply", Button "Back", Date "Start date", Select "Text size", Slider "Volume", Switch "Reminders"
  - checks Switch "Reminders", state 45eb21f2
