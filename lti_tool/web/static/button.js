// Canvas gives the frame on an assignment's page the height of a whole tool, unless it is asked for less.
const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
window.parent.postMessage({ subject: "lti.frameResize", height }, "*");
