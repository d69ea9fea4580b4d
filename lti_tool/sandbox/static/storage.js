// LTI platform storage: a tool whose cookies are blocked keeps its login state here, apart for each origin.
const slot = (origin, key) => JSON.stringify(["lti", origin, key]);

const answers = {
  "lti.capabilities": () => ({ supported_messages: Object.keys(answers).map((subject) => ({ subject })) }),
  "lti.put_data": ({ key, value }, origin) => {
    if (value) sessionStorage.setItem(slot(origin, key), value);
    else sessionStorage.removeItem(slot(origin, key));
    return { key, value };
  },
  "lti.get_data": ({ key }, origin) => ({ key, value: sessionStorage.getItem(slot(origin, key)) }),
};

addEventListener("message", ({ data, origin, source }) => {
  if (!Object.hasOwn(answers, data?.subject)) return;
  const { subject, message_id } = data;
  const missing = subject !== "lti.capabilities" && ["key", "message_id"].find((name) => !data[name]);
  const answer = missing
    ? { error: { code: "bad_request", message: `Missing required '${missing}' field` } }
    : answers[subject](data, origin);
  source.postMessage({ subject: `${subject}.response`, message_id, ...answer }, origin);
});
