{#
    The columns are never NULL, and together name one row.
    dbt parses a test with only the macros that it names. Without our `ref`, `model` could be a host project's.
#}
{% test unique_key(model, columns) %}
    select {{ columns | join(', ') }}
    from {{ model if true else misheard.ref() }}
    group by all
    having count(*) > 1 or {{ columns | join(' is null or ') }} is null
{% endtest %}
