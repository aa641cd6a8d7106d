import { Client } from '../../src/contract/client.ts';
import { language } from '../ui/preferences.ts';

// Not a cookie: that would also go to every other server on this host, whatever its port.
const TOKEN_KEY = 'muster.token';

const tokenIn = (text: string) => /#token=([\w-]+)/.exec(text)?.[1];

/** Takes the printed link, or the token alone. */
export function signIn(pasted: string): void {
  localStorage.setItem(TOKEN_KEY, tokenIn(pasted) ?? pasted.replaceAll(/[^\w-]/g, ''));
  location.reload();
}

function takeTokenFromAddress(): boolean {
  const token = tokenIn(location.hash);
  if (!token) return false;
  localStorage.setItem(TOKEN_KEY, token);
  history.replaceState(null, '', location.pathname + location.search);
  return true;
}

takeTokenFromAddress();
// A link that is pasted into an open tab changes only what follows the #.
addEventListener('hashchange', () => takeTokenFromAddress() && location.reload());

const token = localStorage.getItem(TOKEN_KEY) ?? '';
export const hasToken = token !== '';
export const api = new Client({ url: '', token, language });
/** Its requests still go out when the tab is closing. */
export const partingApi = new Client({
  url: '',
  token,
  language,
  fetch: (url, init) => fetch(url, { ...init, keepalive: true }),
});
