{# The miner's own count comes too late for a search that is far over the limit, so a sample is tried first. #}
{% macro refuse_too_many_subgroups(utterances, utterance_items, attribute_ids, min_count, max_length) -%}
    {%- set n_utterances = rows_of(utterances, 'count(*)') | map('first') | sum -%}
    {#- Each set of attributes has at most 1 / support frequent subgroups. -#}
    {%- if attribute_ids and 2 ** (attribute_ids | length) * n_utterances / min_count > var('max_subgroups') -%}
        {#- Enough rows that a frequent subgroup has about 50 of them. -#}
        {%- set stride = [min_count // 50, n_utterances // 500000, 1] | max -%}
        {%- set row = '[item_' ~ attribute_ids | join(', item_') ~ ']' -%}
        {%- set arguments = [
            'list(' ~ row ~ ')', min_count ~ ' * count(*) / ' ~ n_utterances, max_length or attribute_ids | length
        ] -%}
        {%- set found = rows_of(
            utterance_items,
            'estimated_subgroups(' ~ arguments | join(', ') ~ ')',
            'where hash(utterance_index) % ' ~ stride ~ ' = 0'
        ) -%}
        {%- for (estimate, ) in found if estimate > var('max_subgroups') -%}
            {%- set size = 'about {:,.0f}'.format('{:.1g}'.format(estimate) | float) -%}
            {%- do run_query('select ' ~ refuse(too_many_subgroups(size))) -%}
        {%- endfor -%}
    {%- endif -%}
{%- endmacro %}

{% macro too_many_subgroups(size='too many') -%}
    this study has {{ size }} subgroups, and the limit is {{ '{:,}'.format(var('max_subgroups')) }}. {# -#}
    Raise min_support, list fewer attributes, or set max_length (3 suits most studies).
{%- endmacro %}
