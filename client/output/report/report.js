// The report's search box, word lists and graph highlights. It writes text, never markup.
"use strict";

const fold = (text) => text.normalize("NFC").toLowerCase();
const search = document.getElementById("search");
const cards = [...document.querySelectorAll("article")].map((element) => ({
  element,
  name: fold(element.querySelector("h3 b").textContent),
  words: [...element.querySelectorAll("bdi")],
  sections: [...element.querySelectorAll("code")],
}));
const nodes = [...document.querySelectorAll(".node")];
const edges = [...document.querySelectorAll(".edge")];

/** Marks the elements whose text passes the test, and tells whether any did. */
function mark(elements, test) {
  return elements.filter((item) => item.classList.toggle("hit", test(fold(item.textContent))))
    .length > 0;
}

/** Shows the classes that match, those with the very word or name first. */
function filterCards() {
  const query = fold(search.value.trim());
  let found = 0;
  for (const { element, name, words, sections } of cards) {
    const inWords = mark(words, (word) => query !== "" && word.startsWith(query));
    const inSections = mark(sections, (text) => query !== "" && ` ${text} `.includes(` ${query} `));
    const exact = name === query || words.some((word) => fold(word.textContent) === query);
    element.hidden = !(query === "" || exact || inWords || inSections);
    element.classList.toggle("exact", exact);
    found += element.hidden ? 0 : 1;
  }
  document.getElementById("found").textContent =
    query === "" ? "" : `${found} of ${cards.length} classes, among the words on this page`;
}

/** Brings out a node's edges and neighbours; -1 restores the graph. */
function focusNode(index) {
  const near = new Set([index]);
  for (const edge of edges) {
    const ends = edge.dataset.ends.split(" ").map(Number);
    if (edge.classList.toggle("near", ends.includes(index))) {
      ends.forEach((end) => near.add(end));
    }
  }
  nodes.forEach((node, other) => node.classList.toggle("far", index >= 0 && !near.has(other)));
}

search.addEventListener("input", filterCards);
for (const { element } of cards) {
  element.querySelector("button")?.addEventListener("click", () => element.classList.add("open"));
}
nodes.forEach((node, index) => {
  node.addEventListener("mouseenter", () => focusNode(index));
  node.addEventListener("mouseleave", () => focusNode(-1));
  node.addEventListener("click", () => {
    search.value = "";
    filterCards();
  });
});
filterCards();
