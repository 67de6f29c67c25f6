// Extracts main text with mdream: a JSON list of pages in, their texts and CPU time out.
import { pathToFileURL } from "node:url";

const { htmlToMarkdown } = await import(pathToFileURL(`${process.argv[2]}/node_modules/mdream/dist/index.mjs`));

// Plain text, since the words of link addresses and front matter would count against it.
const options = { minimal: true, format: "text", frontmatter: false };

let line = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  line += chunk;
  if (!chunk.endsWith("\n")) continue;
  const pages = JSON.parse(line);
  line = "";
  const before = process.cpuUsage();
  const texts = pages.map((page) => htmlToMarkdown(page, options));
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ texts, seconds: (user + system) / 1e6 }));
}
