// Tells the LMS that the registration is complete, so that it closes this frame.
document.getElementById("finish")?.addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
