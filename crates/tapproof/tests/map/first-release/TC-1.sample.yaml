# Written by tapproof. Commit it; delete it to have the case learnt afresh.
format_version: 1
case: TC-1
platform: sample
key: ff2fdd297acd5107
case_digest: 7aa8d5408623dfd0
passed: true
screens:
- screen: page "Notes" tab "Notes" marks 274b
  facts:
  - after launch
  - has Button "Add note", Button "⟨unlabelled⟩", Tab "Account", Tab "Chat", Tab "More", Tab "Notes", Tab "Shop"
  - uses Tab "Shop"
- screen: page "Shop" tab "Shop" marks 49fa 5d18
  facts:
  - after tap Tab "Shop" on screen 1
  - has Button "Cart", Link "Catalog", Tab "Account", Tab "Chat", Tab "More", Tab "Notes", Tab "Shop"
  - checks Button "Cart", state c336acc7
