// The suite's hook: prints the code that was sent to this attempt's address, as a test inbox would.

const { APP, UNIQUE } = process.env;
const body = JSON.stringify({ email: `ada-${UNIQUE}@example.com` });
const reply = await fetch(new URL("api/inbox", APP), { method: "POST", body });
console.log(((await reply.json()) as { code: string }).code);
