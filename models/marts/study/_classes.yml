models:
  - name: class_performance
    description: >-
      One row for each classifier, field and class that is true or predicted at least once, however rarely.
      `kind`: `label` for the whole label, `part` for one of several label columns, `slot` for a type of slot.

          select class, n_true, f1, mistaken_for from class_performance
          where model = 'old' and kind = 'label' order by f1 limit 10
    data_tests:
      - unique_key: {arguments: {columns: [model, kind, field, class]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: kind, description: "{{ doc('kind') }}"}
      - {name: field, description: "The label's column or columns, or `slot type`."}
      - {name: class, description: The class or the type of slot.}
      - {name: n_true, description: Utterances or slots that have the class.}
      - {name: n_predicted, description: Those that the model gave it.}
      - {name: n_correct, description: Those that have it and were given it. A slot needs its value right too.}
      - {name: precision, description: n_correct / n_predicted.}
      - {name: recall, description: n_correct / n_true.}
      - {name: f1, description: "2 × n_correct / (n_true + n_predicted)."}
      - {name: macro_f1, description: "The mean f1 of the model's classes in this field, as in scikit-learn."}
      - name: mistaken_for
        description: "The commonest wrong prediction for it: a class, `(nothing)`, or for a slot `(another value)`."
      - {name: n_mistaken_for, description: How often that was predicted.}
