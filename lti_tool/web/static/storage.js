// Keeps a visit's token where a frame without cookies can find it again: in this tab's storage or, failing that,
// with the LMS, through the LTI platform storage messages.

const PATIENCE = 1500;

function askPlatform({ target, origin }, message) {
  return new Promise((resolve) => {
    const lms = window.opener ?? window.parent;
    const id = `${Math.random()}`;
    setTimeout(resolve, target ? PATIENCE : 0);
    addEventListener("message", ({ data, origin: from }) => {
      if (from === origin && data?.message_id === id) resolve(data.error ? undefined : data.value);
    });
    if (target) (target === "_parent" ? lms : lms.frames[target]).postMessage({ ...message, message_id: id }, origin);
  }).catch(() => undefined);
}

export async function keep(platform, visit, value) {
  const key = `groupgrade-${visit}`;
  try {
    sessionStorage.setItem(key, value);
    return true;
  } catch {
    return (await askPlatform(platform, { subject: "lti.put_data", key, value })) === value;
  }
}

export async function recall(platform, visit) {
  const key = `groupgrade-${visit}`;
  try {
    return sessionStorage.getItem(key);
  } catch {
    return askPlatform(platform, { subject: "lti.get_data", key });
  }
}
