// Runs in the app's own world. The headless shell can only give its test camera and microphone to every page or
// to none, so their permissions are applied here.

wrap(window.MediaDevices?.prototype ?? {}, "getUserMedia", async (call, [wanted]) => {
  const names = /** @type {PermissionName[]} */ ([wanted?.video && "camera", wanted?.audio && "microphone"].filter(Boolean));
  const permissions = await Promise.all(names.map((name) => navigator.permissions.query({ name })));
  if (permissions.some(({ state }) => state !== "granted")) throw new DOMException("Permission denied", "NotAllowedError");
  return call(wanted);
});
