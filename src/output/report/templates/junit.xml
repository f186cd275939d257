{# One test case. `result` is failure, error, skipped or passed. #}
{% set time = seconds|fixed(3) %}
{% set counts -%}
  tests="1" failures="{{ (result == "failure")|int }}" errors="{{ (result == "error")|int }}" time="{{ time }}"
{%- endset %}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites {{ counts }}>
  <testsuite name="runner gate" {{ counts }} skipped="{{ (result == "skipped")|int }}">
    <testcase classname="runner.gate" name="{{ name }}" time="{{ time }}">
      {% if result == "failure" %}
      <failure type="{{ reason }}" message="{{ message }}">{{ details }}</failure>
      {% elif result == "error" %}
      <error message="{{ message }}">{{ details }}</error>
      {% elif result == "skipped" %}
      <skipped message="{{ message }}"/>
      {% else %}
      <system-out>{{ details }}</system-out>
      {% endif %}
    </testcase>
  </testsuite>
</testsuites>
