export { fixesFor } from './fixes-for';
