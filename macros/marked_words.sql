{# The words of a text that its `alignment` marks with a letter. A `gap` is a step that uses up none of them. #}
{% macro marked_words(text, letter, gap) -%}
    list_where(string_split({{ text }}, ' '), list_transform(
        string_split(replace(alignment, '{{ gap }}', ''), ''), lambda letter: letter = '{{ letter }}'
    ))
{%- endmacro %}
