// A still figure is a link to its file. A live one keeps swapping its picture, so it cannot be.
document.addEventListener("click", ({ target }) => {
  if (target.matches("eh-live img:not([src^='data:'])")) location.assign(target.src);
});
