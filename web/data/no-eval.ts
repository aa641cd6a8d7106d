import { z } from 'zod';

// zod tries `eval` when it makes its first schema, which the content security policy reports. So this is imported first.
z.config({ jitless: true });
