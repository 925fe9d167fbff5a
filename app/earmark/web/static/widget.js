// The widget's tag: <script src="https://YOUR-SERVER/widget.js" async></script>

(async ({ src, dataset }) => {
  const module = import(new URL("static/chat/embed.js", src));
  if (document.readyState === "loading") {
    await new Promise((ready) => document.addEventListener("DOMContentLoaded", ready));
  }
  await (await module).embed(dataset);
})(document.currentScript);
