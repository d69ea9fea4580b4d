// Until a closing time is set, offer the time zone of the teacher's own clock.
const zones = document.querySelector("[name=time_zone]");

if (zones && !zones.form.elements.closes.value) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...zones.options].some((option) => option.value === own)) zones.value = own;
}
