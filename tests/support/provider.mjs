// A certified OpenID provider on loopback. Run as `provider.mjs TOOLS PORT CALLBACK`.
// Its sign-in page takes "NAME GROUP,GROUP" for whoever is to be signed in.

const [tools, port, callback] = process.argv.slice(2);
const { default: Provider } = await import(`${tools}/node_modules/oidc-provider/lib/index.js`);
const groups = new Map();

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "hookwatch", client_secret: "a test's secret", redirect_uris: [callback] }],
  claims: { email: ["email"], profile: ["groups"] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@test.example`, groups: groups.get(sub) }) }),
});

provider.use(async (context, next) => {
  if (!context.path.startsWith("/interaction/")) return next();
  if (!context.query.who) {
    context.body = "<!doctype html><form><input name='who' aria-label='Who'></form>";
    return;
  }
  const [accountId, own] = context.query.who.split(" ");
  groups.set(accountId, own.split(","));
  const grant = new provider.Grant({ accountId, clientId: "hookwatch" });
  grant.addOIDCScope("openid email profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  context.redirect(await provider.interactionResult(context.req, context.res, result));
});

provider.listen(port, "127.0.0.1");
