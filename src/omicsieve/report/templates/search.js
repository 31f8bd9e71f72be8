// Each long table shows its first rows. All of them follow it as JSON, and are searched here.
for (const box of document.querySelectorAll(".search")) {
  const rows = JSON.parse(box.querySelector("script").textContent);
  const texts = rows.map((row) => row.join(" ").toLowerCase());
  const input = box.querySelector("input"), count = box.querySelector("output");
  const more = box.querySelector("button"), table = box.nextElementSibling.querySelector("table");
  const headings = [...table.tHead.rows[0].cells];
  const first = table.tBodies[0].rows.length;
  let limit = first;

  const show = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const found = rows.filter((_, i) => words.every((word) => texts[i].includes(word)));
    table.tBodies[0].replaceChildren();
    for (const row of found.slice(0, limit)) {
      const line = table.tBodies[0].insertRow();
      row.forEach((text, i) => {
        const cell = line.insertCell();
        cell.textContent = text;
        cell.dataset.column = headings[i].textContent;
        cell.className = headings[i].className;
        cell.classList.toggle("long", /\S{16}/.test(text));
      });
    }
    count.value = `${Math.min(limit, found.length)} of ${found.length.toLocaleString("en")} rows`;
    more.hidden = found.length <= limit;
  };
  input.addEventListener("input", () => { limit = first; show(); });
  more.addEventListener("click", () => { limit += 100; show(); });
  box.hidden = false;
  show();
}
