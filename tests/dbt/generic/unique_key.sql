{#
    The columns are never NULL, and together name one row.
    dbt parses a test with only the macros that it names. Without our `ref`, `model` could be a host project's.
#}
{% test unique_key(model, columns) %}
    {{ misheard.ref() if false }}
    select {{ columns | join(', ') }}
    from {{ model }}
    group by all
    having count(*) > 1 or {{ columns | join(' is null or ') }} is null
{% endtest %}
