{# The columns are never NULL, and together name one row. #}
{% test unique_key(model, columns) %}
    {# dbt parses a test with only the macros that it names. Without ours, `model` could be the host's. #}
    {% if false %}{{ misheard.ref() }}{% endif %}
    select {{ columns | join(', ') }}
    from {{ model }}
    group by all
    having count(*) > 1 or {{ columns | join(' is null or ') }} is null
{% endtest %}
