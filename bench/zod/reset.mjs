import * as z from "zod/v4";

z.config({ ...z.locales.en(), customError: undefined });
