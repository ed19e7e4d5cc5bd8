// The bank example's deposit and read, with a Durable Object for each account.

interface Env {
  ACCOUNTS: DurableObjectNamespace;
}

export class Account implements DurableObject {
  #storage: SyncKvStorage;
  #cents: number;

  constructor(state: DurableObjectState) {
    this.#storage = state.storage.kv;
    this.#cents = this.#storage.get<number>("cents") ?? 0;
  }

  async fetch(request: Request): Promise<Response> {
    if (request.method === "POST") {
      const { cents } = await request.json<{ cents: number }>();
      this.#cents += cents;
      // The output gate holds the response until this is on disk.
      this.#storage.put("cents", this.#cents);
    }
    return Response.json({ cents: this.#cents });
  }
}

export default {
  fetch(request, env) {
    // http://HOST/accounts/KEY/deposit
    const key = request.url.split("/")[4];
    return key ? env.ACCOUNTS.getByName(key).fetch(request) : new Response(null, { status: 404 });
  },
} satisfies ExportedHandler<Env>;
