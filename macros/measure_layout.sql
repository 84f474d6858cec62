{#
    The sums that the miner carries. Each series needs five: numerator, denominator, and the three products
    that Welch's t uses. Most are equal to another, so `columns` holds only the distinct ones, and `series`
    says how to get each of the five from them, and its count of utterances: a release may cover only some.
    The miner's time goes by its columns, so counts of hits share the 53 bits that a double adds exactly.
#}
{% macro measure_layout(series_relation) -%}
    {%- set rows = rows_of(
        series_relation,
        'series_id, model_id, metric_id, is_binary, denominator_series_id, cover_series_id, length(bin(n_utterances))',
        'order by series_id'
    ) -%}
    {%- set terms = {} -%}
    {%- set series = [] -%}
    {%- set packed = namespace(n=0) -%}
    {%- set width = rows | map('last') | max | default(1) -%}
    {%- for id, model_id, metric_id, is_binary, owner, cover, _ in rows -%}
        {%- set numerator = 'numerator_' ~ id -%}
        {%- set denominator = 'denominator_' ~ owner if owner else 'n' -%}
        {%- set is_own = 'model_id = ' ~ model_id ~ ' and metric_id = ' ~ metric_id -%}
        {%- set size = 'n_' ~ cover if cover else 'n' -%}
        {%- do terms.setdefault(size, {is_own: '1e0'}) -%}
        {%- if is_binary -%}
            {%- set pack = 'hits_' ~ packed.n // (53 // width) -%}
            {%- set shift = packed.n % (53 // width) * width -%}
            {%- set packed.n = packed.n + 1 -%}
            {%- do terms.setdefault(pack, {}).update({is_own: 'numerator * ' ~ 2 ** shift}) -%}
            {%- set numerator = '(cast(' ~ pack ~ ' as bigint) >> ' ~ shift ~ ') & ' ~ (2 ** width - 1) -%}
        {%- endif -%}
        {%- set sums = {
            'numerator': numerator,
            'denominator': denominator,
            'numerator * numerator': numerator if is_binary else 'square_' ~ id,
            'numerator * denominator': numerator if is_binary or not owner else 'product_' ~ id,
            'denominator * denominator': denominator if is_binary or not owner else 'weight_square_' ~ owner,
        } -%}
        {%- for term, column in sums.items() if not (is_binary and column == numerator) -%}
            {%- do terms.setdefault(column, {is_own: term}) -%}
        {%- endfor -%}
        {%- do series.append(dict(sums, size=size)) -%}
    {%- endfor -%}

    {%- set columns = {'n': 'cast(count(distinct utterance_index) as double)'} -%}
    {%- for column, cases in terms.items() -%}
        {%- set branches = cases.items() | map('join', ' then ') | join(' when ') -%}
        {%- do columns.update({column: 'sum(case when ' ~ branches ~ ' else 0 end)'}) -%}
    {%- endfor -%}
    {{ return({'columns': columns, 'series': series}) }}
{%- endmacro %}
