{# One table of a Word document. Widths are in twentieths of a point, and type in half points. #}
{% macro cell(text, column, last=false, bold=false, fill=none, keep=false, heading=false, top=false, span=1) %}
<w:tc>
  <w:tcPr>
    <w:tcW w:type="dxa" w:w="{{ widths[column:column + span] | sum }}"/>
    {% if span > 1 %}<w:gridSpan w:val="{{ span }}"/>{% endif %}
    {% if top or last %}
    <w:tcBorders>
      {% if top %}<w:top w:val="single" w:sz="6" w:color="000000"/>{% endif %}
      {% if last %}<w:bottom w:val="single" w:sz="6" w:color="000000"/>{% endif %}
    </w:tcBorders>
    {% endif %}
    {% if fill %}<w:shd w:val="clear" w:fill="{{ fill }}"/>{% endif %}
    {% if heading %}<w:vAlign w:val="bottom"/>{% endif %}
  </w:tcPr>
  <w:p>
    <w:pPr>
      <w:pStyle w:val="TableText"/>
      {% if short or heading or keep %}<w:keepNext/>{% endif %}
      {% if indents[column] and span == 1 %}<w:ind w:left="{{ indents[column] }}"/>{% endif %}
      <w:jc w:val="{{ 'center' if span > 1 else 'right' if numeric[column] else 'left' }}"/>
    </w:pPr>
    <w:r>
      <w:rPr>{% if bold or heading %}<w:b/>{% endif %}<w:sz w:val="{{ size }}"/></w:rPr>
      {% for line in text.split("\n") %}
      {% if not loop.first %}<w:br/>{% endif %}<w:t xml:space="preserve">{{ line }}</w:t>
      {% endfor %}
    </w:r>
  </w:p>
</w:tc>
{% endmacro %}
<w:tbl xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:tblPr><w:tblW w:type="dxa" w:w="{{ widths | sum }}"/><w:tblLayout w:type="fixed"/></w:tblPr>
  <w:tblGrid>{% for width in widths %}<w:gridCol w:w="{{ width }}"/>{% endfor %}</w:tblGrid>
  {% if table.over %}
  <w:tr>
    <w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    {{ cell("", 0, heading=true, top=true) }}
    {{ cell(table.over, 1, heading=true, top=true, span=widths | length - 1) }}
  </w:tr>
  {% endif %}
  <w:tr>
    <w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    {% for text in table.columns %}
    {{ cell(text, loop.index0, last=true, heading=true, top=not table.over) }}
    {% endfor %}
  </w:tr>
  {% for cells in table.rows %}
  {% set last, keep = loop.last, loop.index < ends or loop.revindex <= ends %}
  <w:tr>
    <w:trPr><w:cantSplit/></w:trPr>
    {% for one in cells %}
    {{ cell(words(one), loop.index0, last, one.strong, one.shade and tint(one.shade)[1:], keep) }}
    {% endfor %}
  </w:tr>
  {% endfor %}
</w:tbl>
