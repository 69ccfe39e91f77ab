import { createApp } from 'vue';
import './styles/tokens.css';
import './styles/base.css';
import './styles/classes.css';
import App from './App.vue';
import { applyFreshness } from './data/freshness';
import { applyStoredTheme } from './frame/theme';
import { createDashboardRouter } from './router';
import { loadTheRestSoon } from './ui/later';

applyStoredTheme();
applyFreshness();
createApp(App).use(createDashboardRouter()).mount('#app');
loadTheRestSoon();
