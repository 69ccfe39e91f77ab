import { StandardSchemaValidationPipe } from '@nestjs/common';
import { UserError } from '@bayplan/cluster';

const MOST_ISSUES = 5;

export const validation = new StandardSchemaValidationPipe({
  exceptionFactory(issues) {
    const lines = issues.slice(0, MOST_ISSUES).map(({ path = [], message }) => {
      const field = path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
      return field ? `${field}: ${message}` : message;
    });
    return new UserError(lines.join('; '));
  },
});
