/** Returns the client hints that this browser would send with a window. */
async function readIdentity() {
  const hints = ["architecture", "bitness", "formFactors", "fullVersionList", "model", "platformVersion", "wow64"];
  const values = await Reflect.get(navigator, "userAgentData").getHighEntropyValues(hints);
  return JSON.parse(JSON.stringify(values).replaceAll("HeadlessChrome", "Google Chrome"));
}
