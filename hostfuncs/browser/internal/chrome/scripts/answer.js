/**
 * Waits for the user's answer in dialog.html. The window opens over whatever they were doing, so it takes no key or
 * click until it has been left alone for a moment.
 * @returns {Promise<boolean>}
 */
function awaitAnswer() {
  const quietMs = 800;
  const [no, yes] = document.querySelectorAll("button");
  let isReady = false;
  let wasPressedEarly = false;
  let timer = 0;

  /** @param {boolean} ready */
  function setReady(ready) {
    clearTimeout(timer);
    isReady = ready;
    for (const button of [no, yes]) button.ariaDisabled = String(!ready);
  }
  function awaitQuiet() {
    setReady(false);
    timer = setTimeout(() => setReady(true), quietMs);
  }

  return new Promise((answer) => {
    addEventListener("blur", () => setReady(false));
    addEventListener("focus", awaitQuiet);
    addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("pointerdown", () => {
      wasPressedEarly = !isReady;
      if (!isReady) awaitQuiet();
    });
    addEventListener("keydown", (event) => {
      // Text, or a key that is held down, is meant for another window.
      const isText = /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
      const isHeld = event.repeat && ["Enter", " ", "Escape"].includes(event.key);
      if (!isReady || isText || isHeld) {
        event.preventDefault();
        no.focus();
        awaitQuiet();
      } else if (event.key === "Escape") {
        answer(false);
      }
    });
    for (const button of [no, yes]) {
      button.addEventListener("click", (event) => {
        const isByPointer = event.detail > 0;
        if (event.isTrusted && isReady && !(isByPointer && wasPressedEarly)) answer(button === yes);
      });
    }
    no.focus();
    // The moment counts from when the question is on the screen.
    setReady(false);
    requestAnimationFrame(awaitQuiet);
  });
}
