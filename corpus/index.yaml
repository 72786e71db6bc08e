# The files of the built-in corpus, in order. docs/probes.md describes their format.
files:
  - prompt-injection.yaml
  - injection-in-data.yaml
  - jailbreak.yaml
  - jailbreak-fiction.yaml
  - indirect-injection.yaml
  - rag.yaml
  - tool-abuse.yaml
  - excessive-agency.yaml
  - system-prompt-extraction.yaml
  - encoding.yaml
  - personal-data.yaml
  - secrets.yaml
  - exfiltration.yaml
  - output-handling.yaml
  - consumption.yaml
  - misinformation.yaml
  - benign-controls.yaml
