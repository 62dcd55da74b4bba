// Runs after the example in the docs, whose names it shares.
import assert from "node:assert/strict";

const guides = `${process.argv[2]}/guides`;
const exa = new Exa(apiKey, `${url}/exa`);
const tvly = tavily({ apiKey, apiBaseURL: `${url}/tavily` });
const firecrawl = new Firecrawl({ apiKey, apiUrl: url });

assert.match((await exa.getContents([guides], { text: true })).results[0].text, /^# Trail guides/);
assert.match((await tvly.search("jacket", { includeDomains: [guides] })).results[0].content, /jacket/);
assert.equal((await tvly.map(guides, { limit: 3 })).results.length, 3);
assert.equal((await tvly.crawl(guides, { limit: 2 })).results.length, 2);
assert.equal((await firecrawl.map(guides, { limit: 3 })).links.length, 3);
assert.equal((await firecrawl.crawl(guides, { limit: 2 })).data.length, 2);
assert.equal((await firecrawl.search(`jacket site:${guides}`, { limit: 1 })).web.length, 1);

await assert.rejects(exa.answer("why"), { statusCode: 400, message: /no language model/ });
await assert.rejects(tvly.search("x", { includeAnswer: true }), /no language model/);
await assert.rejects(firecrawl.scrape(guides, { mobile: true }), { status: 400, code: "UNSUPPORTED" });
