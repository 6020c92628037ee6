# A chapter takes its number from its file name: 06-name.md is chapter 6.
format: jb-book
root: intro
parts:
  - caption: Before you start
    chapters:
      - file: notation
      - file: setup
  - caption: Counting
    numbered: 2
    chapters:
      - file: chapters/01-language-models
      - file: chapters/02-perplexity
      - file: chapters/03-counting
      - file: chapters/04-smoothing
      - file: chapters/05-noisy-channel
  - caption: Neural language models
    numbered: 2
    chapters:
      - file: chapters/06-neural-language-models
      - file: chapters/07-recurrent-language-models
      - file: chapters/08-gradients-and-gates
  - caption: Translation and attention
    numbered: 2
    chapters:
      - file: chapters/09-sequence-to-sequence
      - file: chapters/10-decoding
      - file: chapters/11-attention
  - caption: Transformers
    numbered: 2
    chapters:
      - file: chapters/12-positions
      - file: chapters/13-transformer
        sections:
          - file: chapters/gpt2
  - caption: Assignments
    chapters:
      - file: assignments/perplexity
      - file: assignments/smoothing
      - file: assignments/noisy-channel
      - file: assignments/nnlm
      - file: assignments/rnn
      - file: assignments/seq2seq
      - file: assignments/attention
      - file: assignments/positions
  - caption: Reference
    chapters:
      - file: glossary
      - file: bibliography
      - file: api
  - caption: For instructors
    chapters:
      - file: schedule
      - file: manual/instructors
      - file: manual/lms
      - file: manual/grading
      - file: manual/sandbox
      - file: manual/gradescope
      - file: manual/writing-assignments
