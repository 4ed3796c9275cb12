# Written by tapproof. Commit it; delete it to have the case learnt afresh.
format_version: 1
case: TC-3
platform: sample
key: 7fc5a354de39f0da
case_digest: 52e12671dad92114
passed: true
screens:
- screen: page "Notes" tab "Notes" marks 274b
  facts:
  - after launch
  - has Button "Add note", Button "⟨unlabelled⟩", Tab "Account", Tab "Chat", Tab "More", Tab "Notes", Tab "Shop"
  - uses Button "Add note"
- screen: page "New note" marks 1045 7251 d51d
  facts:
  - after tap Button "Add note" (id="add-note") on screen 1
  - has Button "Back", Button "Discard", Button "Save" disabled, Textbox "Note"
  - uses Textbox "Note"
- screen: page "New note" marks 1045 7251 d51d
  facts:
  - has Button "Back", Button "Discard", Button "Save", Textbox "Note"
  - uses Button "Save"
- screen: page "Notes" tab "Notes" marks 274b
  facts:
  - after submit Button "Save" (id="save") on screen 3
  - has Button "Add note", Button "⟨unlabelled⟩", Tab "Account", Tab "Chat", Tab "More", Tab "Notes", Tab "Shop"
  - checks Text "⟨Note⟩", state 7aba88d9
